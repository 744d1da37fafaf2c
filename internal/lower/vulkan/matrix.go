package vulkan

import (
	"slices"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

// matrix is a list of columns, none of them empty.
type matrix [][]llvm.Value

var matrixRules = map[spv.Op]rule{
	spv.OpVectorTimesScalar: timesScalar, spv.OpMatrixTimesScalar: timesScalar,
	spv.OpTranspose: func(s *step) []llvm.Value { return slices.Concat(s.matrix(0).transposed()...) },

	spv.OpDot:               func(s *step) []llvm.Value { return s.product(s.matrix(0).transposed(), s.matrix(1)) },
	spv.OpVectorTimesMatrix: func(s *step) []llvm.Value { return s.product(s.matrix(0).transposed(), s.matrix(1)) },
	spv.OpMatrixTimesVector: func(s *step) []llvm.Value { return s.product(s.matrix(0), s.matrix(1)) },
	spv.OpMatrixTimesMatrix: func(s *step) []llvm.Value { return s.product(s.matrix(0), s.matrix(1)) },
	spv.OpOuterProduct:      func(s *step) []llvm.Value { return s.product(s.matrix(0), s.matrix(1).transposed()) },
}

func timesScalar(s *step) []llvm.Value { return scale(s.components(0), s.scalar(1)) }

func scale(vector []llvm.Value, factor llvm.Value) []llvm.Value {
	return each(vector, func(x llvm.Value) llvm.Value { return x.Mul(factor) })
}

// matrix returns operand i, and takes a vector for one column.
func (s *step) matrix(i int) matrix {
	switch v := s.arg(i); v.shape.op {
	case spv.OpTypeMatrix:
		return slices.Collect(slices.Chunk(v.scalars, int(v.shape.element.length)))
	case spv.OpTypeVector:
		return matrix{v.scalars}
	}
	return matrix{one(s.scalar(i))}
}

func (m matrix) transposed() matrix {
	rows := make(matrix, len(m[0]))
	for r := range rows {
		rows[r] = generate(len(m), func(c int) llvm.Value { return m[c][r] })
	}
	return rows
}

func dot(x, y []llvm.Value) llvm.Value {
	return fold(generate(len(x), func(i int) llvm.Value { return x[i].Mul(y[i]) }), llvm.Value.Add)
}

func (s *step) product(left, right matrix) (scalars []llvm.Value) {
	if len(left) != len(right[0]) {
		s.invalid("%d columns cannot be multiplied by %d rows", len(left), len(right[0]))
		return nil
	}
	rows := left.transposed()
	for _, column := range right {
		for _, row := range rows {
			scalars = append(scalars, dot(row, column))
		}
	}
	return scalars
}

// square returns the first operand, which must be at most 4 by 4.
func (s *step) square() matrix {
	m := s.matrix(0)
	if len(m) != len(m[0]) || len(m) < 2 || len(m) > 4 {
		s.invalid("the matrix is not square")
		return matrix{repeat(m[0][0], 2), repeat(m[0][0], 2)}
	}
	return m
}

func (m matrix) determinant() llvm.Value {
	if len(m) == 1 {
		return m[0][0]
	}
	return dot(m[0], generate(len(m), func(row int) llvm.Value { return m.cofactor(0, row) }))
}

func (m matrix) cofactor(column, row int) llvm.Value {
	var minor matrix
	for c, values := range m {
		if c != column {
			minor = append(minor, slices.Concat(values[:row], values[row+1:]))
		}
	}
	if (column+row)%2 == 1 {
		return minor.determinant().Neg()
	}
	return minor.determinant()
}

func (m matrix) inverse() []llvm.Value {
	n, determinant := len(m), m.determinant()
	return scale(generate(n*n, func(i int) llvm.Value { return m.cofactor(i%n, i/n) }), determinant.Like(1).Div(determinant))
}
