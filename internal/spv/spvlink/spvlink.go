// Package spvlink links and edits SPIR-V modules.
package spvlink
