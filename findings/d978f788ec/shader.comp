layout(binding = int[5000000000u][]
