//! Tests that span Troop's layers.

/// The pages that have Rust in them, which rustdoc compiles as it would any other examples.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/guides/cosimulation.md")]
    mod cosimulation {}
    #[doc = include_str!("../../docs/guides/driving.md")]
    mod driving {}
    #[doc = include_str!("../../docs/guides/msm.md")]
    mod msm {}
    #[doc = include_str!("../../docs/reference/network.md")]
    mod network {}
}
