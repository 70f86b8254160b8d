package jit

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// Image returns the code as an image with one function. Its offsets are the addresses at which it was loaded.
func (c *Code) Image(name string) (*image.Image, error) {
	d := c.dump
	symbol := image.Symbol{Addr: disasm.Addr(c.Addr), Size: c.Size}
	var text []byte
	if err := mapped.Guard(func() error {
		symbol.Name, text = string(c.name), bytes.Clone(c.text)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", d.File.Path, err)
	}
	img := &image.Image{
		Name: name, File: d.File.Path, Arch: d.Arch, Built: d.File.Info.ModTime(),
		Layout: image.Shifted(0), Symbols: image.TableOf(symbol),
		Text:  image.Memory{Arch: d.Arch, Addr: symbol.Addr, Bytes: text},
		Debug: image.Lines{Table: sync.OnceValues(lines{code: c, script: scriptOf(symbol.Name)}.spans)},
		Rules: c.rules(),
	}
	if len(text) == 0 {
		img.Text = image.NoText{Reason: fmt.Errorf("%s names the function but leaves out its code; ask the compiler for a full dump", d.File.Path)}
	}
	return img, nil
}
