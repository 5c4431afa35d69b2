//! Where a work-item is in the launch.

use super::Writer;
use crate::Launch;
use crate::case::Arg;
use crate::ir::{Id, Scope};

impl Writer<'_> {
    pub fn id(&mut self, id: Id) -> String {
        self.dialect.id(self, id)
    }

    /// Launches the kernel `k` over the program's grid, counted in work-items.
    pub fn launch_kernel(&self, launch: &mut Launch) {
        let (grid, axes) = (self.program.grid, 0..self.program.grid.dimensions());
        launch.entry = Some("k".into());
        launch.global = axes.clone().map(|axis| grid.local[axis] * grid.groups[axis]).collect();
        launch.local = grid.local[axes.clone()].into();
        let attributes = &self.buffers.attributes;
        launch.global[0] -= attributes.missing_items.unwrap_or(0);
        launch.args.extend(attributes.global_offset.map(|offset| Arg::GlobalOffset(offset[axes].into())));
    }

    /// Counts through a box of ids, with x fastest.
    pub fn linear(&mut self, id: fn(u8) -> Id, sizes: [u32; 3]) -> String {
        let term = |axis: u8| {
            format!(" + {}u * {}", sizes[..axis.into()].iter().product::<u32>(), self.id(id(axis)))
        };
        let others: String = (1..3).filter(|&axis| sizes[usize::from(axis)] > 1).map(term).collect();
        if others.is_empty() { self.id(id(0)) } else { format!("({}{others})", self.id(id(0))) }
    }

    /// The number of the work-item's copy among those of a scope.
    pub fn position(&mut self, scope: Scope) -> String {
        let grid = self.program.grid;
        match scope {
            Scope::Item
                if grid.dimensions() == 1
                    && grid.subgroup.is_none()
                    && self.buffers.attributes.global_offset.is_none() =>
            {
                self.id(Id::Global(0))
            }
            Scope::Item if grid.group_count() == 1 => self.id(Id::Index),
            Scope::Item => {
                format!("{} * {}u + {}", self.position(Scope::Group), grid.group_size(), self.id(Id::Index))
            }
            Scope::Group | Scope::Launch => self.linear(Id::Group, grid.groups),
        }
    }
}
