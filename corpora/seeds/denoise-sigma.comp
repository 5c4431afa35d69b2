#version 450
// Averages each pixel with those of its neighbours that lie within THRESHOLD of it.
#ifndef RADIUS
#define RADIUS 1
#endif
#define PIXEL(at) image[(at).y * size.x + (at).x]

layout(local_size_x = 4, local_size_y = 2) in;
layout(std140, binding = 0) uniform Shape { ivec2 size; };
layout(std430, binding = 1) readonly buffer Image { int image[]; };
layout(std430, binding = 2) buffer Filtered { int filtered[]; };

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  int centre = PIXEL(at);
  ivec2 tally = ivec2(0, 0);
  for (int dy = -RADIUS; dy <= RADIUS; dy++) {
    for (int dx = -RADIUS; dx <= RADIUS; dx++) {
      ivec2 near = clamp(at + ivec2(dx, dy), ivec2(0), size - 1);
#if THRESHOLD < 255
      if (abs(PIXEL(near) - centre) > THRESHOLD) continue;
#endif
      tally += ivec2(PIXEL(near), 1);
    }
  }
  filtered[at.y * size.x + at.x] = tally.x / tally.y;
}
