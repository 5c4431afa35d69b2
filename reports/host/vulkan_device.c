/* ---- A Vulkan device with the features that the shader needs ---- */

#define MAX_DEVICES 64
#define MATRIX_EXTENSION "VK_KHR_cooperative_matrix"
#define ATOMIC_EXTENSION "VK_EXT_shader_atomic_float"

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static uint32_t queue_family, api_version, required_subgroup_size;

static struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic;
} offered, enabled;

static void describe(VkPhysicalDevice candidate_device, struct candidate *candidate) {
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    vkGetPhysicalDeviceProperties2(candidate_device, &all);
    snprintf(candidate->device, sizeof candidate->device, "%s", all.properties.deviceName);
    snprintf(candidate->driver, sizeof candidate->driver, "%s %s",
             driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? "lavapipe" : driver.driverName, driver.driverInfo);
    candidate->gpu = all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void find_device(const char *name) {
    static struct candidate candidates[MAX_DEVICES];
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    SET_UP(vkCreateInstance(&info, NULL, &instance));
    SET_UP(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) describe(devices[i], &candidates[i]);
    physical = devices[choose(candidates, count, name)];
}

static void need(int present, const char *what) {
    if (!present) finish(CANNOT_TRY, "unsupported", what);
}

static int has_extension(const char *name) {
    uint32_t count = 0;
    VkExtensionProperties *extensions;
    SET_UP(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    extensions = allocate(count * sizeof *extensions);
    SET_UP(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    while (count && strcmp(extensions[count - 1].extensionName, name)) count--;
    free(extensions);
    return count != 0;
}

static void check_properties(void) {
    VkPhysicalDeviceSubgroupSizeControlProperties control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                                   .pNext = &control};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroup};
    vkGetPhysicalDeviceProperties2(physical, &all);
    api_version = all.properties.apiVersion;
    need(api_version >= shader.api_version, "the device's Vulkan is too old for this SPIR-V");
    need(!(shader.subgroup_operations & ~subgroup.supportedOperations), "the device lacks a subgroup operation");
    need(!shader.subgroup_size || shader.subgroup_size == subgroup.subgroupSize, "subgroups are of another size");
    if (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) required_subgroup_size = subgroup.subgroupSize;
}

static void check_shapes(void) {
    VkResult (VKAPI_PTR *list)(VkPhysicalDevice, uint32_t *, VkCooperativeMatrixPropertiesKHR *);
    VkCooperativeMatrixPropertiesKHR *all;
    PFN_vkVoidFunction found = vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    uint32_t count = 0;
    need(found != NULL, "the loader knows no cooperative matrices");
    memcpy(&list, &found, sizeof list);
    SET_UP(list(physical, &count, NULL));
    all = allocate(count * sizeof *all);
    for (uint32_t i = 0; i < count; i++) all[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
    SET_UP(list(physical, &count, all));
    for (const struct shape *wanted = shader.shapes; wanted < shader.shapes + shader.shape_count; wanted++) {
        int present = 0;
        for (const VkCooperativeMatrixPropertiesKHR *p = all; p < all + count; p++) {
            struct shape shape = {p->MSize, p->NSize, p->KSize, p->AType, p->BType, p->CType, p->ResultType,
                                  p->saturatingAccumulation};
            present |= p->scope == 3 /* VK_SCOPE_SUBGROUP_KHR */ && !memcmp(&shape, wanted, sizeof shape);
        }
        need(present, "the device lacks a cooperative-matrix shape");
    }
    free(all);
}

/* Links those of the structures that the device knows. */
static VkPhysicalDeviceFeatures2 *chain(struct features *f) {
    void *next = NULL;
#define LINK(known, member, type) \
    if (known) f->member.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, f->member.pNext = next, next = &f->member
    LINK(has_extension(MATRIX_EXTENSION), matrix, COOPERATIVE_MATRIX_FEATURES_KHR);
    LINK(has_extension(ATOMIC_EXTENSION), atomic, SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    LINK(api_version >= VK_API_VERSION_1_3, v13, VULKAN_1_3_FEATURES);
    LINK(api_version >= VK_API_VERSION_1_2, v12, VULKAN_1_2_FEATURES);
    LINK(api_version >= VK_API_VERSION_1_2, v11, VULKAN_1_1_FEATURES);
    LINK(1, core, FEATURES_2);
    return next;
}

static void find_queue_family(void) {
    VkQueueFamilyProperties families[32];
    uint32_t count = 32;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (queue_family < count && !(families[queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)) queue_family++;
    need(queue_family < count, "the device has no compute queue");
}

/* Whatever a compute shader can use. Robust access changes its code, so it is on just where it was in the lab. */
static void choose_features(void) {
    struct candidate chosen;
    describe(physical, &chosen);
    vkGetPhysicalDeviceFeatures2(physical, chain(&offered));
#define ON(feature) enabled.feature = offered.feature
    ON(core.features.shaderInt16), ON(core.features.shaderInt64), ON(core.features.shaderFloat64);
    ON(core.features.shaderStorageImageExtendedFormats), ON(core.features.shaderStorageImageReadWithoutFormat);
    ON(core.features.shaderStorageImageWriteWithoutFormat);
    ON(core.features.shaderUniformBufferArrayDynamicIndexing);
    ON(core.features.shaderStorageBufferArrayDynamicIndexing);
    ON(v11.storageBuffer16BitAccess), ON(v11.uniformAndStorageBuffer16BitAccess), ON(v11.storagePushConstant16);
    ON(v11.variablePointersStorageBuffer), ON(v11.variablePointers);
    ON(v12.storageBuffer8BitAccess), ON(v12.uniformAndStorageBuffer8BitAccess), ON(v12.storagePushConstant8);
    ON(v12.shaderInt8), ON(v12.shaderFloat16), ON(v12.shaderBufferInt64Atomics), ON(v12.shaderSharedInt64Atomics);
    ON(v12.scalarBlockLayout), ON(v12.uniformBufferStandardLayout), ON(v12.bufferDeviceAddress);
    ON(v12.shaderSubgroupExtendedTypes), ON(v12.subgroupBroadcastDynamicId);
    ON(v12.vulkanMemoryModel), ON(v12.vulkanMemoryModelDeviceScope);
    ON(v13.subgroupSizeControl), ON(v13.computeFullSubgroups), ON(v13.maintenance4);
    ON(v13.shaderZeroInitializeWorkgroupMemory), ON(v13.shaderIntegerDotProduct), ON(matrix.cooperativeMatrix);
    ON(atomic.shaderBufferFloat32Atomics), ON(atomic.shaderBufferFloat32AtomicAdd);
    ON(atomic.shaderSharedFloat32Atomics), ON(atomic.shaderSharedFloat32AtomicAdd);
    if (chosen.gpu || test.may_stray) ON(core.features.robustBufferAccess), ON(matrix.cooperativeMatrixRobustBufferAccess);
#define NEED(feature) need(enabled.feature, "the device lacks " #feature);
    NEEDED_FEATURES
    if (shader.full_subgroups) NEED(v13.computeFullSubgroups)
}

static void create_device(void) {
    static const float priority = 1;
    const char *extensions[2];
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .ppEnabledExtensionNames = extensions};
    check_properties();
    choose_features();
    if (shader.shape_count) check_shapes();
    find_queue_family();
    queue.queueFamilyIndex = queue_family;
    if (has_extension(MATRIX_EXTENSION)) extensions[info.enabledExtensionCount++] = MATRIX_EXTENSION;
    if (has_extension(ATOMIC_EXTENSION)) extensions[info.enabledExtensionCount++] = ATOMIC_EXTENSION;
    info.pNext = chain(&enabled);
    SET_UP(vkCreateDevice(physical, &info, NULL, &device));
}
