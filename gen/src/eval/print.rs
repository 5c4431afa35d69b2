//! `printf`.

use super::{Cell, Evaluation, Flaw, Lane, Result, Undefined};
use crate::ir::{Conversion, Expr, Place};

impl<'p> Evaluation<'p> {
    pub(super) fn print(
        &mut self,
        text: &Place,
        values: &'p [(Conversion, Expr)],
        lanes: &[Lane],
    ) -> Result<()> {
        // The output of two work-items may be mixed in any way (OpenCL C, "printf output synchronization").
        let lane = *self.printer.get_or_insert(lanes[0]);
        if lanes != [lane] {
            return Err(Undefined::Race);
        }
        let mut words = Vec::new();
        for (conversion, expr) in values {
            let (scalar, mut components) = (self.program.numeric_of(expr).scalar, Vec::new());
            for cell in self.expr(expr, lanes)?.cells {
                match cell {
                    Cell::Bits(bits) => components.push(conversion.text(scalar, bits)),
                    _ => self.flag(expr, lane, Flaw::Unpinned),
                }
            }
            words.push(components.join(","));
        }
        self.printed.extend(text.variable().map(|output| (output, words.join(" ") + "\n")));
        Ok(())
    }
}
