package wire

// AlignmentOf returns the largest power of two that divides offset, up to limit,
// which is a power of two. A writer that keeps it breaks no promise that the
// first writer made and did not record.
func AlignmentOf(offset, limit uint64) uint64 {
	offset |= limit
	return offset & -offset
}
