//! Troop's benchmarks, each beside its peer.
