/* Every kernel, compiled for the vector vocabulary that was included before this file. */
#include "curves.h"
#include "strips.h"

#include "cosines.h"
#include "factorize.h"
#include "predict.h"

#define KERNELS(name) {name, predict, gather, scatter, factorize, cosines}
