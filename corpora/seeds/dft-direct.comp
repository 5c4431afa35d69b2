#version 450
// An eight-point discrete Fourier transform. Angles stay within the range where sin and cos have bounds.
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer Signal { vec2 signal[]; };
layout(std430, binding = 1) buffer Spectrum { vec2 spectrum[]; };

vec2 rotate(vec2 point, float angle) {
  float c = cos(angle);
  float s = sin(angle);
  return vec2(point.x * c - point.y * s, point.x * s + point.y * c);
}

void main() {
  int frequency = int(gl_GlobalInvocationID.x);
  vec2 sum = vec2(0.0, 0.0);
  for (int t = 0; t < 8; t++) {
    int eighths = (frequency * t + 4) % 8 - 4;
    sum += rotate(signal[t], -0.785398 * float(eighths));
  }
  spectrum[frequency] = sum;
}
