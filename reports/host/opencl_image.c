/* ---- Images ---- */

#define IMAGES

static cl_mem create_image(cl_context context, const struct arg *arg) {
    cl_image_format format = {arg->scalars == 1 ? CL_R : CL_RGBA, arg->format};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = arg->width, .image_height = arg->height};
    cl_int error;
    cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, &shape, arg->data, &error);
    require(error, "clCreateImage", CANNOT_TRY);
    return image;
}

static void read_image(cl_command_queue queue, cl_mem image, const struct arg *arg) {
    size_t origin[3] = {0, 0, 0}, region[3] = {arg->width, arg->height, 1};
    REQUIRE(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, arg->data, 0, NULL, NULL));
}
