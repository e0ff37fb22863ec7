//! Random co-simulation of the RTL against the models.
