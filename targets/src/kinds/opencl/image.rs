//! Two-dimensional images.

use std::ptr;

use opencl3::error_codes::{
    CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_IMAGE_SIZE, CL_INVALID_OPERATION,
    CL_MEM_OBJECT_ALLOCATION_FAILURE,
};
use opencl3::memory::{
    self, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_WRITE, Image, cl_image_desc,
    cl_image_format,
};
use opencl3::types::CL_BLOCKING;
use warpsmith_gen::case::ImageFormat;

use super::fit::unsupported;
use super::{Session, Stop, failed};
use crate::Stage;

pub fn upload(
    session: &Session,
    (format, [width, height]): (ImageFormat, [u32; 2]),
    bytes: &[u8],
    stage: Stage,
) -> Result<Image, Stop> {
    let channels = cl_image_format {
        image_channel_order: if format.channels == 1 { memory::CL_R } else { memory::CL_RGBA },
        // The sizes of integers are numbered in turn.
        image_channel_data_type: format.by_kind([
            memory::CL_UNSIGNED_INT8 + format.scalar.size().ilog2(),
            memory::CL_SIGNED_INT8 + format.scalar.size().ilog2(),
            memory::CL_FLOAT,
        ]),
    };
    let shape = cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE2D,
        image_width: width as usize,
        image_height: height as usize,
        image_depth: 0,
        image_array_size: 0,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    };
    let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    // SAFETY: the bytes hold every texel. The driver only reads them, and only during the call.
    let created = unsafe {
        Image::create(&session.context, flags, &channels, &shape, bytes.as_ptr().cast_mut().cast())
    };
    created.map_err(|error| match error.0 {
        CL_IMAGE_FORMAT_NOT_SUPPORTED
        | CL_INVALID_IMAGE_SIZE
        | CL_INVALID_OPERATION
        | CL_MEM_OBJECT_ALLOCATION_FAILURE => {
            unsupported(format!("it lacks {} images of {width} by {height}", format.qualifier()))
        }
        _ => failed(stage, "clCreateImage")(error),
    })
}

pub fn read(
    session: &Session,
    image: &Image,
    (format, [width, height]): (ImageFormat, [u32; 2]),
) -> Result<Vec<u8>, Stop> {
    let region = [width as usize, height as usize, 1];
    let mut after = vec![0_u8; region[0] * region[1] * usize::from(format.channels) * format.scalar.size()];
    // SAFETY: the read blocks, and `after` has room for every texel.
    let read = unsafe {
        session.queue.enqueue_read_image(
            image,
            CL_BLOCKING,
            [0; 3].as_ptr(),
            region.as_ptr(),
            0,
            0,
            after.as_mut_ptr().cast(),
            &[],
        )
    };
    read.map_err(failed(Stage::Run, "clEnqueueReadImage"))?;
    Ok(after)
}
