/* ---- The pipeline and its dispatch ---- */

#define MAX_ARGS (sizeof args / sizeof *args)

static VkDescriptorSetLayout set_layouts[SETS];
static VkPipelineLayout layout;

static void create_layout(void) {
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, shader.push_constant_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = SETS, .pSetLayouts = set_layouts,
                                       .pushConstantRangeCount = range.size != 0, .pPushConstantRanges = &range};
    for (unsigned set = 0; set < SETS; set++) {
        VkDescriptorSetLayoutBinding bindings[MAX_ARGS];
        VkDescriptorSetLayoutCreateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                    .pBindings = bindings};
        for (const struct arg *arg = args; arg->name; arg++) {
            VkDescriptorSetLayoutBinding binding = {arg->binding, (VkDescriptorType)arg->descriptor, 1,
                                                    VK_SHADER_STAGE_COMPUTE_BIT, NULL};
            if (arg->set != set || arg->kind == ADDRESS) continue;
            if (arg->element) bindings[set_info.bindingCount - 1].descriptorCount++;
            else bindings[set_info.bindingCount++] = binding;
        }
        SET_UP(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layouts[set]));
    }
    SET_UP(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static VkShaderModule create_module(void) {
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    VkShaderModule module;
#ifdef SPIRV_FILE
    FILE *file = fopen(SPIRV_FILE, "rb");
    need(file && !fseek(file, 0, SEEK_END), "cannot read " SPIRV_FILE);
    size_t size = (size_t)ftell(file);
    uint32_t *spirv = allocate(size);
    rewind(file);
    info.codeSize = fread(spirv, 1, size, file);
#else
    info.codeSize = sizeof spirv;
#endif
    info.pCode = spirv;
    REQUIRE(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static VkPipeline create_pipeline(VkShaderModule module) {
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = required_subgroup_size};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main", .pSpecializationInfo = &shader.specialization}};
    VkPipeline pipeline;
    if (shader.full_subgroups) {
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
        if (required_subgroup_size) info.stage.pNext = &size;
    }
    REQUIRE(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/* Makes a buffer that holds the arg, binds it, and returns its mapped memory. */
static void *bind_buffer(const struct arg *arg, VkDescriptorSet set) {
    const VkMemoryPropertyFlags flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = arg->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set,
                                  .dstBinding = arg->binding, .dstArrayElement = arg->element, .descriptorCount = 1,
                                  .descriptorType = (VkDescriptorType)arg->descriptor, .pBufferInfo = &buffer};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO};
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    void *mapped;
    if (arg->kind == IMAGE) info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (arg->kind == ADDRESS) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, allocation.pNext = &addressed;
    SET_UP(vkCreateBuffer(device, &info, NULL, &buffer.buffer));
    vkGetBufferMemoryRequirements(device, buffer.buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    /* Vulkan promises every buffer some memory type with these flags. */
    while (!(needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) ||
           (kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & flags) != flags)
        allocation.memoryTypeIndex++;
    allocation.allocationSize = needs.size;
    SET_UP(vkAllocateMemory(device, &allocation, NULL, &memory));
    SET_UP(vkBindBufferMemory(device, buffer.buffer, memory, 0));
    SET_UP(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    write.pImageInfo = &image;
#ifdef IMAGES
    if (arg->kind == IMAGE) image.imageView = create_image(arg, buffer.buffer);
#endif
#ifdef FIRST_ADDRESS /* addresses follow the push constants, in the order of the args */
    if (arg->kind == ADDRESS) {
        static size_t next = FIRST_ADDRESS;
        VkBufferDeviceAddressInfo of = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer.buffer};
        VkDeviceAddress address = vkGetBufferDeviceAddress(device, &of);
        memcpy(shader.push_constants + next, &address, sizeof address);
        next += sizeof address;
    }
#endif
    if (arg->kind != ADDRESS) vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return memcpy(mapped, arg->data, arg->size);
}

static void allocate_sets(VkDescriptorSet *sets) {
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_ARGS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_ARGS},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, MAX_ARGS}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SETS,
                                       .poolSizeCount = 3, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = SETS, .pSetLayouts = set_layouts};
    SET_UP(vkCreateDescriptorPool(device, &pool, NULL, &info.descriptorPool));
    SET_UP(vkAllocateDescriptorSets(device, &info, sets));
}

static VkCommandBuffer record(VkPipeline pipeline, const VkDescriptorSet *sets) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = queue_family};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    VkCommandBufferBeginInfo start = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands;
    SET_UP(vkCreateCommandPool(device, &pool, NULL, &info.commandPool));
    SET_UP(vkAllocateCommandBuffers(device, &info, &commands));
    SET_UP(vkBeginCommandBuffer(commands, &start));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, SETS, sets, 0, NULL);
    if (shader.push_constant_size)
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, shader.push_constant_size,
                           shader.push_constants);
#ifdef IMAGES
    copy_images(commands, 1);
#endif
    vkCmdDispatch(commands, (uint32_t)test.global[0], (uint32_t)test.global[1], (uint32_t)test.global[2]);
#ifdef IMAGES
    copy_images(commands, 0);
#endif
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host,
                         0, NULL, 0, NULL);
    REQUIRE(vkEndCommandBuffer(commands));
    return commands;
}

static void run(VkPipeline pipeline) {
    VkDescriptorSet sets[SETS];
    VkCommandBuffer commands;
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VkQueue queue;
    void *mapped[MAX_ARGS];
    allocate_sets(sets);
    for (size_t i = 0; args[i].name; i++) mapped[i] = bind_buffer(&args[i], sets[args[i].set]);
    commands = record(pipeline, sets);
    vkGetDeviceQueue(device, queue_family, 0, &queue);
    REQUIRE(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    REQUIRE(vkQueueWaitIdle(queue));
    for (size_t i = 0; args[i].name; i++) memcpy(args[i].data, mapped[i], args[i].size);
}

int main(int argc, char **argv) {
    VkShaderModule module;
    VkPipeline pipeline;
    begin();
    find_device(argc > 1 ? argv[1] : NULL);
    create_device();
    create_layout();
    puts("stage: build");
    module = create_module();
    puts("stage: link");
    pipeline = create_pipeline(module);
    if (test.goal == MUST_BUILD) finish(RIGHT, "pass", "the pipeline was created");
    puts("stage: run");
    run(pipeline);
    check_results();
}
