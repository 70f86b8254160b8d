package perfdata

import (
	"fmt"
	"io"
	"os"
)

// pipeSource lets the rest of a pipe be swapped for a copy while a stream is reading it.
type pipeSource struct{ io.Reader }

// AwaitEnd returns when the recorder has finished. What is unread of a pipe goes to a temporary file, and its stream
// carries on from there. It must not be called during [Stream.Next].
func (r *Reader) AwaitEnd() error {
	if r.pipe == nil {
		return nil
	}
	if _, ended := r.pipe.Reader.(*io.SectionReader); ended {
		return nil
	}
	rest, err := r.spool(r.pipe.Reader)
	if err == nil {
		r.pipe.Reader = rest
	}
	return err
}

func (r *Reader) spool(src io.Reader) (*io.SectionReader, error) {
	var size int64
	f, err := os.CreateTemp("", "perfdata")
	if err == nil {
		os.Remove(f.Name())
		r.closers = append(r.closers, func() { f.Close() })
		size, err = io.Copy(f, src)
	}
	if err != nil {
		return nil, fmt.Errorf("copying it to a temporary file: %w; set TMPDIR, or give a file that is not compressed", err)
	}
	return io.NewSectionReader(f, 0, size), nil
}
