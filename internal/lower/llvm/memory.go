package llvm

import "fmt"

// Access says how a load or a store must behave.
type Access struct {
	Volatile bool
	// Atomic, unless empty, is a scope and an ordering.
	Atomic string
	// Invariant promises that nothing changes the memory while the kernel runs.
	Invariant bool
}

func (a Access) qualifiers() (before, after string) {
	if a.Atomic != "" {
		before, after = "atomic ", " "+a.Atomic
	}
	if a.Volatile {
		before += "volatile "
	}
	return before, after
}

// Reserve returns the address of private memory that lasts as long as the function.
func (b *Builder) Reserve(size uint64) (address Value) {
	b.Hoist(func() { address = b.Compute(Private, "alloca [%d x i8], align 16, addrspace(5)", size) })
	return address
}

// Share returns the address of memory that a workgroup shares. The name of the
// global starts with prefix.
func (b *Builder) Share(prefix string, size, align uint64) Value {
	name := "@" + Quote(prefix+".shared."+b.fresh())
	b.Declare("%s = internal addrspace(3) global [%d x i8] undef, align %d", name, size, align)
	return b.Named(Shared, name)
}

// Table returns the address of constant data. The name of the global starts with prefix.
func (b *Builder) Table(prefix string, data []byte) Value {
	name := "@" + Quote(prefix+".table."+b.fresh())
	b.Declare("%s = private unnamed_addr addrspace(4) constant [%d x i8] c%s, align 16", name, len(data), Quote(string(data)))
	return b.Named(Constant, name)
}

// Offset returns the address v plus a signed number of bytes.
func (v Value) Offset(bytes Value) Value {
	v.b.expect(v.Type.IsPointer() && bytes.Type.IsInt(), "getelementptr", v, bytes)
	if bytes.text == "0" {
		return v
	}
	return v.b.Compute(v.Type, "getelementptr i8, %s, %s", v, bytes)
}

// Plus is Offset by a constant.
func (v Value) Plus(bytes uint64) Value { return v.Offset(v.b.Const(I64, bytes)) }

// Address returns the pointer v as a number.
func (v Value) Address() Value {
	v.b.expect(v.Type.IsPointer(), "ptrtoint", v)
	return v.b.Compute(I64, "ptrtoint %s to i64", v)
}

func alignment(t Type) int { return max(t.Bits()/8, 1) }

// Load reads a naturally aligned value at the address v.
func (v Value) Load(t Type, a Access) Value {
	v.b.expect(v.Type.IsPointer(), "load", v)
	before, after := a.qualifiers()
	after += fmt.Sprintf(", align %d", alignment(t))
	if a.Invariant {
		after += ", !invariant.load !{}"
	}
	return v.b.Compute(t, "load %s%s, %s%s", before, t, v, after)
}

// Store writes a naturally aligned value at the address v.
func (v Value) Store(w Value, a Access) {
	v.b.expect(v.Type.IsPointer(), "store", v)
	before, after := a.qualifiers()
	v.b.Do("store %s%s, %s%s, align %d", before, w, v, after, alignment(w.Type))
}

// Copy fills private memory at the address v from constant memory.
func (v Value) Copy(from Value, size uint64) {
	v.b.Call(Void, "memcpy.p5.p4.i64", v, from, v.b.Const(I64, size), v.b.Const(Bool, 0))
}

// Clear fills private memory at the address v with zeros.
func (v Value) Clear(size uint64) {
	v.b.Call(Void, "memset.p5.i64", v, v.b.Const(I8, 0), v.b.Const(I64, size), v.b.Const(Bool, 0))
}

// Update is atomicrmw at the address v. It returns the old value.
func (v Value) Update(operation string, w Value, atomic string) Value {
	v.b.expect(v.Type.IsPointer() && (operation == "xchg" || w.Type.IsFloat() == (operation[0] == 'f')), "atomicrmw "+operation, v, w)
	return v.b.Compute(w.Type, "atomicrmw %s %s, %s %s", operation, v, w, atomic)
}

// Exchange is cmpxchg at the address v. It returns the old value.
func (v Value) Exchange(expected, w Value, atomic, onFailure string) Value {
	v.b.expect(v.Type.IsPointer() && w.Type.IsInt() && w.Type == expected.Type, "cmpxchg", v, expected, w)
	pair := v.b.Compute("{ "+w.Type+", i1 }", "cmpxchg %s, %s, %s %s %s", v, expected, w, atomic, onFailure)
	return v.b.Compute(w.Type, "extractvalue %s, 0", pair)
}
