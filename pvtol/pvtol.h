// PVTOL: array expressions that run as fused PTX kernels on any of Ocelot's devices.
#pragma once

#include "pvtol/elementwise.h"
#include "pvtol/equation.h"
#include "pvtol/linear_algebra.h"
#include "pvtol/proxy.h"
#include "pvtol/rearrange.h"
#include "pvtol/reductions.h"
#include "pvtol/signal_processing.h"
#include "pvtol/streams.h"
#include "pvtol/view.h"
