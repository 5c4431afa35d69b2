#version 450
void main() {
  uvec3(0, 0, 0, 0);
}
