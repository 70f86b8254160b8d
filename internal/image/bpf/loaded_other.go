//go:build !linux

package bpf

import "errors"

// Loaded fails, since there is no Linux kernel to ask.
func Loaded(ID) (*Program, error) {
	return nil, errors.New("only Linux has loaded BPF programs")
}
