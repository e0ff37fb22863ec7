//! Loads and runs programs on a mesh, over any Bus.
