// The picture's axes, as directions for lighting.

uniform vec3 viewRight;
uniform vec3 viewUp;
