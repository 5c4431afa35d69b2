#version 460
#pragma optimize(off)
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_expect_assume : enable
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_EXT_shader_8bit_storage : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_KHR_cooperative_matrix : enable
#extension GL_KHR_memory_scope_semantics : enable
#extension GL_NV_cooperative_matrix2 : enable
layout(local_size_x_id = 1000, local_size_y_id = 1001) in;
  layout(binding = 20) readonly buffer In20 { double in20;
};
  layout(binding = 22) readonly buffer In22 { double in22;
};
  layout(binding = 25) readonly buffer In25 { uint in25;
};
#pragma use_vulkan_memory_model
  layout(binding = 34) buffer Out34 { float out34;
};
  layout(binding = 39) buffer Out39 { int out39;
};
  layout(binding = 48) buffer Out48 { int out48;
};
  layout(binding = 57) readonly buffer In57 { float in57;
};
void main() {
  [[flatten]] switch ((max((uint(255) + (uint(2) + uint(gl_GlobalInvocationID.x))), uint((in20 - in22).x)) - (-(in25)))) { }
}
