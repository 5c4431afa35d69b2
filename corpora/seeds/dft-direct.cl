// The discrete Fourier transform by its definition, one work-item for each frequency.
float2 multiply(float2 a, float2 b) {
  return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

kernel void dft(global const float2 *signal, global float2 *spectrum, int length) {
  int frequency = get_global_id(0);
  float2 sum = (float2)(0.0f);
  for (int t = 0; t < length; t++) {
    int turn = (frequency * t) % length;
    float angle = -2.0f * M_PI_F * (float)turn / (float)length;
    float2 twiddle = (float2)(cos(angle), sin(angle));
    sum += multiply(signal[t], twiddle);
  }
  spectrum[frequency] = sum;
}
