//! From the name of a back end to its stations.
