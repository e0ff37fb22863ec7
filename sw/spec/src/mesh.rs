//! The shape of a mesh, and who is whose neighbour.

use std::{fmt, str::FromStr};

use crate::field::codes;

codes! {
    /// The way to one of a node's six neighbours. The code is the top byte of a node address.
    ///
    /// No sum of two to nineteen codes is a code or zero, so an address that names several
    /// directions is always caught.
    Direction {
        /// Towards x + 1.
        Right "right" = 8,
        /// Towards x − 1.
        Left "left" = 9,
        /// Towards y + 1.
        Up "up" = 10,
        /// Towards y − 1.
        Down "down" = 11,
        /// Towards z + 1.
        Front "front" = 12,
        /// Towards z − 1.
        Back "back" = 13,
    }
}

impl Direction {
    /// The axis that it moves along: 0 for x, 1 for y, 2 for z.
    #[inline]
    pub const fn axis(self) -> usize {
        (self as usize - Self::Right as usize) / 2
    }

    /// Whether the coordinate rises.
    pub const fn is_forward(self) -> bool {
        self.code().is_multiple_of(2)
    }

    /// The way back.
    pub const fn opposite(self) -> Self {
        Self::ALL[(self as usize - Self::Right as usize) ^ 1]
    }
}

/// A 3-D torus of nodes. Node (x, y, z) has the number (x · ny + y) · nz + z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mesh([u32; 3]);

/// Why some extents make no mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// The text is not three numbers.
    #[error("`{0}` is not a mesh: give three extents, such as 2x2x2")]
    Spelling(String),
    /// An extent is zero.
    #[error("every extent of a mesh must be at least 1")]
    Empty,
    /// There are too many nodes.
    #[error("a mesh has at most {max} nodes, and this one would have {0}", max = Mesh::MAX_NODES)]
    TooLarge(u128),
}

impl Mesh {
    /// The most nodes that any back end can address.
    pub const MAX_NODES: u32 = 1 << 16;
    /// One node, which is its own neighbour all round.
    pub const SINGLE: Self = Self([1, 1, 1]);

    /// The mesh with these extents along x, y and z.
    pub fn new(extents: [u32; 3]) -> Result<Self, MeshError> {
        match extents.iter().map(|&extent| u128::from(extent)).product() {
            0 => Err(MeshError::Empty),
            nodes if nodes > Self::MAX_NODES.into() => Err(MeshError::TooLarge(nodes)),
            _ => Ok(Self(extents)),
        }
    }

    /// The same, for extents that are known to be sound.
    pub const fn of<const X: u32, const Y: u32, const Z: u32>() -> Self {
        const { assert!(0 < X * Y * Z && X * Y * Z <= Self::MAX_NODES) };
        Self([X, Y, Z])
    }

    /// The extents along x, y and z.
    pub const fn extents(self) -> [u32; 3] {
        self.0
    }

    /// How many nodes there are.
    pub const fn nodes(self) -> u32 {
        self.0[0] * self.0[1] * self.0[2]
    }

    /// The number of the node at a place.
    pub const fn node_at(self, [x, y, z]: [u32; 3]) -> u32 {
        (x * self.0[1] + y) * self.0[2] + z
    }

    /// The place of a node.
    pub const fn place_of(self, node: u32) -> [u32; 3] {
        let [_, ny, nz] = self.0;
        [node / (ny * nz), node / nz % ny, node % nz]
    }

    /// The node one step from `node`; the mesh wraps.
    pub const fn neighbour(self, node: u32, direction: Direction) -> u32 {
        let axis = direction.axis();
        let extent = self.0[axis];
        let mut place = self.place_of(node);
        place[axis] = (place[axis] + if direction.is_forward() { 1 } else { extent - 1 }) % extent;
        self.node_at(place)
    }
}

impl fmt::Display for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "{x}x{y}x{z}")
    }
}

impl FromStr for Mesh {
    type Err = MeshError;

    fn from_str(text: &str) -> Result<Self, MeshError> {
        let extents: Option<Vec<u32>> =
            text.split(['x', 'X', '×', ',']).map(|part| part.trim().parse().ok()).collect();
        let extents = extents.and_then(|extents| extents.try_into().ok());
        Self::new(extents.ok_or_else(|| MeshError::Spelling(text.into()))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_wrap() {
        let mesh: Mesh = "3x2x1".parse().unwrap();
        let around: Vec<_> = Direction::ALL.iter().map(|&way| mesh.neighbour(0, way)).collect();
        assert_eq!(around, [2, 4, 1, 1, 0, 0]);
        for node in 0..mesh.nodes() {
            for &way in Direction::ALL {
                assert_eq!(mesh.neighbour(mesh.neighbour(node, way), way.opposite()), node);
            }
        }
    }

    #[test]
    fn spellings() {
        assert_eq!("2 X 2×32".parse(), Mesh::new([2, 2, 32]));
        let error = |text: &str| text.parse::<Mesh>().unwrap_err().to_string();
        assert_eq!(error("2x2"), "`2x2` is not a mesh: give three extents, such as 2x2x2");
        assert_eq!(error("2x0x2"), "every extent of a mesh must be at least 1");
        assert_eq!(
            error("100x100x100"),
            "a mesh has at most 65536 nodes, and this one would have 1000000"
        );
    }
}
