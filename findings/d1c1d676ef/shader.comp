#version 450
#define WS1_WRAP a##b
void main() { }
