// The kernels only convert to and from fp16, which the host's compiler can do.
#pragma once

typedef _Float16 __half;
