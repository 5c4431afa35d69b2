//! The rows that take or give floats.

mod approximations;
mod bits;
mod common;
mod conversions;
mod exact;
mod glsl_geometry;
mod glsl_math;
mod matrices;
mod meaning;
mod opencl_geometry;
mod opencl_math;
mod operators;
mod relational;
mod relaxed;
#[cfg(test)]
mod tests;

use super::Row;

pub fn rows() -> Vec<Row> {
    [
        operators::rows(),
        relational::rows(),
        conversions::rows(),
        bits::rows(),
        exact::rows(),
        common::rows(),
        opencl_math::rows(),
        opencl_geometry::rows(),
        glsl_math::rows(),
        glsl_geometry::rows(),
        matrices::rows(),
    ]
    .concat()
}
