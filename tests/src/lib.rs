//! Tests that span Troop's layers.
