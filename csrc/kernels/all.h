/* Every kernel, compiled for the vector vocabulary that was included before this file. */
#include "strips.h"

#include "cosines.h"
#include "predict.h"

#define KERNELS(name) {name, predict, cosines}
