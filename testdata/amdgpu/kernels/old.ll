; For code object versions 2 and 3, which only older releases of llc write.
; out[i] = 3
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k_old(i32 addrspace(1)* %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, i32 addrspace(1)* %out, i32 %i
  store i32 3, i32 addrspace(1)* %at
  ret void
}
