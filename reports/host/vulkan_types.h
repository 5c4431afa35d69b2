#include <vulkan/vulkan.h>

#ifndef VK_KHR_cooperative_matrix /* headers before 1.3.255 */
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR ((VkStructureType)1000506000)
#define VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR ((VkStructureType)1000506001)
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 cooperativeMatrix, cooperativeMatrixRobustBufferAccess;
} VkPhysicalDeviceCooperativeMatrixFeaturesKHR;
typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t MSize, NSize, KSize, AType, BType, CType, ResultType;
    VkBool32 saturatingAccumulation;
    uint32_t scope;
} VkCooperativeMatrixPropertiesKHR;
#endif

/* A cooperative-matrix shape of subgroup scope. Types are values of VkComponentTypeKHR. */
struct shape { uint32_t m, n, k, a, b, c, result, saturating; };

struct shader {
    uint32_t api_version;
    VkSubgroupFeatureFlags subgroup_operations;
    int full_subgroups;
    uint32_t subgroup_size; /* zero for any */
    const struct shape *shapes;
    size_t shape_count;
    VkSpecializationInfo specialization;
    uint8_t *push_constants;
    uint32_t push_constant_size;
};
