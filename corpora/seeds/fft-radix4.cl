// Batched four-point FFTs. REAL is the component type, and INVERSE flips the direction.
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define COMPLEX JOIN(REAL, 2)

#ifdef INVERSE
#define QUARTER_TURN(v) (COMPLEX)(-(v).y, (v).x)
#else
#define QUARTER_TURN(v) (COMPLEX)((v).y, -(v).x)
#endif

#define BUTTERFLY(a, b)     \
  {                         \
    COMPLEX before = (a);   \
    (a) = before + (b);     \
    (b) = before - (b);     \
  }

kernel void fft4(global const COMPLEX *in, global COMPLEX *out) {
  int base = 4 * (int)get_global_id(0);
  global const COMPLEX *points = in + base;
  COMPLEX p0 = points[0], p1 = points[1], p2 = points[2], p3 = points[3];
  BUTTERFLY(p0, p2)
  BUTTERFLY(p1, p3)
  p3 = QUARTER_TURN(p3);
  BUTTERFLY(p0, p1)
  BUTTERFLY(p2, p3)
  out[base] = p0;
  out[base + 1] = p2;
  out[base + 2] = p1;
  out[base + 3] = p3;
}
