// Package architecture has no code. Its tests hold the tree to docs/architecture.md,
// and the public packages to their record.
package architecture
