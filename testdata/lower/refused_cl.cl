int elsewhere(int);

kernel void pictures(global float *out, read_only image2d_t picture, read_only pipe int numbers) { out[0] = read_imagef(picture, (int2)(0, 0)).x; }

kernel void imports(global int *out) { out[0] = elsewhere(1); }

kernel void fine(global int *out) { out[0] = 1; }
