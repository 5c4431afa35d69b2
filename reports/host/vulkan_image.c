/* ---- Images, whose texels go in and out through a buffer ---- */

#define IMAGES

static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
static struct image { VkImage image; VkBuffer texels; } images[sizeof args / sizeof *args];

static VkImageView create_image(const struct arg *arg, VkBuffer texels) {
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
        .format = (VkFormat)arg->format, .extent = {arg->width, arg->height, 1}, .mipLevels = 1, .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageViewCreateInfo view_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = info.format, .subresourceRange = whole};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO};
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    VkImageView view;
    SET_UP(vkCreateImage(device, &info, NULL, &view_info.image));
    vkGetImageMemoryRequirements(device, view_info.image, &needs);
    while (!(needs.memoryTypeBits >> allocation.memoryTypeIndex & 1)) allocation.memoryTypeIndex++;
    allocation.allocationSize = needs.size;
    SET_UP(vkAllocateMemory(device, &allocation, NULL, &memory));
    SET_UP(vkBindImageMemory(device, view_info.image, memory, 0));
    SET_UP(vkCreateImageView(device, &view_info, NULL, &view));
    images[arg - args] = (struct image){view_info.image, texels};
    return view;
}

static void copy_images(VkCommandBuffer commands, int in) {
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier after = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, any, any};
    for (size_t i = 0; args[i].name; i++) {
        VkImageMemoryBarrier before = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, NULL, any, any,
            in ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL,
            VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, images[i].image, whole};
        VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {args[i].width, args[i].height, 1}};
        if (args[i].kind != IMAGE) continue;
        vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &before);
        if (in) vkCmdCopyBufferToImage(commands, images[i].texels, images[i].image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        else vkCmdCopyImageToBuffer(commands, images[i].image, VK_IMAGE_LAYOUT_GENERAL, images[i].texels, 1, &region);
    }
    vkCmdPipelineBarrier(commands, all, all, 0, 1, &after, 0, NULL, 0, NULL);
}
