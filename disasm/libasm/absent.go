//go:build !libasm

package libasm

import "github.com/hotasm/hotasm/disasm/internal/outside"

const linked = false

func version() string { return "" }

func open(outside.ISA) outside.Decoder { return nil }
