//! Images in OpenCL C (OpenCL C, "Image Read and Write Functions").

use crate::case::ImageFormat;
use crate::emit::Writer;
use crate::emit::buffers::Buffer;
use crate::ir::{Expr, Passing};

pub fn parameter(image: &Buffer, name: &str) -> String {
    format!("{} image2d_t {name}", if image.writable { "write_only" } else { "read_only" })
}

/// Defines a function for each image that is reached through one.
pub fn helpers(writer: &mut Writer) {
    for image in writer.buffers.list.iter().filter(|image| image.passing == Some(Passing::ImageParameter)) {
        let (format, name, parameter) = (format(writer, image), &image.name, parameter(image, "image"));
        let (texel, suffix) = (format!("{}4", format.widened().opencl_name()), format.suffix());
        writer.line(match image.writable {
            true => format!("void write_{name}({parameter}, int2 at, {texel} texel) {{ write_image{suffix}(image, at, texel); }}"),
            false => format!("{texel} read_{name}({parameter}, int2 at) {{ return read_image{suffix}(image, at); }}"),
        });
    }
}

pub fn load(writer: &Writer, image: &Buffer, at: &str) -> String {
    let format = format(writer, image);
    let texel = format!("read_{}({}, (int2)({at}))", function(image, format), image.name);
    match format.channels {
        1 => format!("{texel}.x"),
        _ if format.scalar == format.widened() => texel,
        _ => format!("convert_{}4({texel})", format.scalar.opencl_name()),
    }
}

pub fn store(writer: &mut Writer, image: &Buffer, at: &str, value: &Expr) -> String {
    let (format, value) = (format(writer, image), writer.text(value));
    let texel = match format.channels {
        1 => format!("({}4)({value})", format.scalar.opencl_name()),
        _ if format.scalar == format.widened() => value,
        _ => format!("convert_{}4({value})", format.widened().opencl_name()),
    };
    format!("write_{}({}, (int2)({at}), {texel})", function(image, format), image.name)
}

fn format(writer: &Writer, image: &Buffer) -> ImageFormat {
    image.image(writer.program).expect("the buffer is an image").0
}

/// What follows `read_` or `write_`.
fn function(image: &Buffer, format: ImageFormat) -> String {
    match image.passing {
        Some(Passing::ImageParameter) => image.name.clone(),
        _ => format!("image{}", format.suffix()),
    }
}
