package resolve

import (
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

func TestCodeWithNoBuildIDIsKnownByItsContent(t *testing.T) {
	module := func(name string, addr disasm.Addr, code string) Build {
		img := &image.Image{
			Symbols: image.TableOf(image.Symbol{Name: name, Addr: addr, Size: uint64(len(code))}),
			Text:    image.Memory{Arch: disasm.AMD64, Addr: addr, Bytes: []byte(code)},
		}
		return (&Binary{Object: &input.Object{Kind: input.Module, Path: "[zram]"}, Image: img}).SharedBuild()
	}
	first := module("read", 0x1000, "\x90\xc3")
	if module("read", 0x1000, "\x90\xc3") != first {
		t.Error("the same code is another build")
	}
	for what, other := range map[string]Build{
		"name": module("write", 0x1000, "\x90\xc3"), "address": module("read", 0x2000, "\x90\xc3"), "byte": module("read", 0x1000, "\xcc\xc3"),
	} {
		if other == first {
			t.Errorf("code with another %s is the same build", what)
		}
	}
}
