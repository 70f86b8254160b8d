// Package debuginfo reads DWARF.
package debuginfo

// Data is the DWARF of one binary.
type Data struct{}
