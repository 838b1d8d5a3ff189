
‰	/host:CPUm
python/701è"ÀâË×€±‘d" "À®Ü€Â×/"À¼á€´‰"Àéòå€­â" "Àüø€‰z" "	train"forward"aten::mm"cudaLaunchKernel"cudaMemcpyAsync*step_num*correlation_id
Û/device:GPU:0OStream #7(Compute)è"ÀÃ·ï€‡§" "8"À÷À‚À–±" "8,XLA Opsè"ÀÃ·ï€‡§"À÷À‚À–±"gemm<float, 4>"($ Memcpy HtoD (Pageable -> Device)*correlation_id*kernel_details*'#regs:32 grid:4,2,1 block:64,1,1*memcpy_details*size:4096 dest:0
/device:TPU:17XLA Opsè"À„=ÀŸ«"€‰zÀ„=" €‰z"  ÷6"	while"
fusion*device_offset_ps*device_duration_ps"node1