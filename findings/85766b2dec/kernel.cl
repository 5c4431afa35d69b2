kernel void k(void) {
  printf("%v2hu %ho %v2ho\n", (ushort2)((ushort)0), (ushort)0, (ushort2)((ushort)0));
}
