//go:build !libasm

package libasm

import "github.com/hotasm/hotasm/disasm/internal/external"

const linked = false

func version() string { return "" }

func open(external.ISA) external.Decoder { return nil }
