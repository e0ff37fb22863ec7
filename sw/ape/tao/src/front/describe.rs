//! Notes each declaration and its type for the debugger.

use std::rc::Rc;

use troop_object::Field;

use super::declare::variables;
use super::kernel::Kernel;
use super::operand::Stored;
use super::types::{Form, Type};
use crate::tree::{self, Declaration, SubroutineId, TypeId};

impl Kernel {
    pub fn describe_variable(&mut self, stored: &Stored) {
        let ty = self.describe_type(&stored.ty);
        let open = self.build.tree.subroutines.len().saturating_sub(1) as u32;
        let routine = (!self.names.is_global()).then_some(SubroutineId(open));
        self.build.tree.declaration(Declaration {
            variables: variables(stored).collect(),
            ty,
            routine,
        });
    }

    fn describe_type(&mut self, ty: &Rc<Type>) -> TypeId {
        if let Some(&(_, known)) = self.described.get(&Rc::as_ptr(ty)) {
            return known;
        }
        let name = ty.title();
        let description = match &ty.form {
            Form::Scalar(element) => tree::Type::Scalar(*element),
            Form::Array(grid) => {
                tree::Type::Array(self.describe_type(&grid.item).0, grid.extents.clone())
            }
            Form::Matrix(grid) => {
                tree::Type::Matrix(name, self.describe_type(&grid.item).0, grid.extents.clone())
            }
            Form::Record(fields) => {
                let fields = fields.in_order().map(|(name, ty)| Field {
                    name: name.to_string(),
                    ty: self.describe_type(ty).0,
                });
                tree::Type::Record(name, fields.collect())
            }
        };
        let id = self.build.tree.ty(description);
        // The type is kept, so that no other can take its address.
        self.described.insert(Rc::as_ptr(ty), (ty.clone(), id));
        id
    }
}
