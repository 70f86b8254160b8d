package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// writeFile makes a file whole or not at all, or with a path of "-" writes to standard output. It refuses to take
// the place of one of the inputs.
func writeFile(path string, inputs []string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file; name one, or - for standard output", path)
		}
		// The link stays, and the file that it leads to is replaced.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		if isInput(path, inputs) {
			return fmt.Errorf("%s is a recording that is being read; name another file to write", path)
		}
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Cleanup() }()
	if err = write(file); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == file.Name() {
		return fmt.Errorf("cannot write %s: %w", path, failed.Err)
	}
	return err
}

// isInput reports whether a file is one of the inputs under any name, or is in one that is a directory.
func isInput(path string, inputs []string) bool {
	for _, input := range inputs {
		in, err := os.Stat(input)
		if input == "-" {
			in, err = os.Stdin.Stat()
		}
		for _, name := range []string{path, filepath.Dir(path)} {
			if out, outErr := os.Stat(name); err == nil && outErr == nil && os.SameFile(in, out) {
				return true
			}
		}
	}
	return false
}
