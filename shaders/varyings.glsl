// What the vertex shaders hand to the fragment shaders. `centroid` keeps a value inside its triangle
// when, under MSAA, the pixel's centre is not. A variant pays only for those that it reads.
layout(location = 0) centroid VARYING vec3 v_normal;
layout(location = 1) VARYING vec4 v_uvs;
layout(location = 2) centroid VARYING vec4 v_color;
layout(location = 3) centroid VARYING vec3 v_position;
layout(location = 4) centroid VARYING vec3 v_to_light;
layout(location = 5) centroid VARYING vec3 v_curvatures;
