package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/output"
)

var errNotServed = errors.New("the server does not have it")

// transient is a failure that asking again may mend.
type transient struct{ error }

// unreachable is a failure to get any answer.
type unreachable struct{ error }

func (e unreachable) Unwrap() error { return e.error }

// download saves one server's answer at path, whole and checked or not at all.
func (d *debuginfod) download(s *server, r request, path string) error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	err := d.attempt(s, r, path)
	for retry := range d.retries {
		if _, again := errors.AsType[transient](err); !again {
			break
		}
		time.Sleep(d.pause << min(retry, 4))
		err = d.attempt(s, r, path)
	}
	if _, silent := errors.AsType[unreachable](err); silent {
		s.failure.Store(&err)
	}
	return err
}

func (d *debuginfod) attempt(s *server, r request, path string) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	stalled := time.AfterFunc(d.stall, func() { cancel(fmt.Errorf("it stalled for %v (DEBUGINFOD_TIMEOUT)", d.stall)) })
	defer stalled.Stop()
	overdue := time.AfterFunc(d.maxTime, func() { cancel(fmt.Errorf("it took over %v (DEBUGINFOD_MAXTIME)", d.maxTime)) })
	defer overdue.Stop()

	var done int64
	what := fmt.Sprintf("downloading %s %s", r.kind, cmp.Or(r.path, string(r.id)))
	d.progress(what, 0, -1)
	defer func() { d.progress(what, done, done) }()

	reply, err := d.get(ctx, s.url+r.urlPath())
	if err != nil {
		return err
	}
	defer reply.body.Close()
	tooLarge := fmt.Errorf("the file has over %d bytes (DEBUGINFOD_MAXSIZE)", d.maxSize)
	if reply.size > d.maxSize {
		return tooLarge
	}

	file, err := output.NewPending(path, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	for err == nil {
		var n int64
		n, err = io.CopyN(file, reply.body, stallBytes)
		done += n
		if done > d.maxSize {
			return tooLarge
		}
		if done != reply.size {
			d.progress(what, done, reply.size)
		}
		stalled.Reset(d.stall)
	}
	if !errors.Is(err, io.EOF) {
		return interrupted(ctx, err)
	}
	if s.enforcing {
		if err := verifyIMA(file.Name(), reply.signature, d.signers()); err != nil {
			return fmt.Errorf("ima:enforcing in DEBUGINFOD_URLS refuses its file: %w", err)
		}
	}
	if err := r.check(file.Name()); err != nil {
		return fmt.Errorf("it sent the wrong file: %w", err)
	}
	if err := os.Chtimes(file.Name(), time.Time{}, reply.modified); err != nil {
		return err
	}
	return file.Commit()
}

// interrupted says why a transfer broke off. One that used up its time is not worth repeating.
func interrupted(ctx context.Context, err error) error {
	return cmp.Or[error](context.Cause(ctx), transient{err})
}

// reply is a file that a server has started to send.
type reply struct {
	body      io.ReadCloser
	size      int64 // -1 if unknown
	modified  time.Time
	signature string
}

func (d *debuginfod) get(ctx context.Context, address string) (*reply, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, withoutAddress(err)
	}
	if req.URL.Scheme == "file" {
		return getFile(req.URL.Path)
	}
	headers, err := d.headers()
	if err != nil {
		return nil, err
	}
	req.Header = headers.Clone()
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, unreachable{interrupted(ctx, withoutAddress(err))}
	}
	status := response.StatusCode
	if status == http.StatusOK {
		modified, _ := http.ParseTime(response.Header.Get("Last-Modified"))
		return &reply{response.Body, response.ContentLength, modified, response.Header.Get("X-Debuginfod-Imasignature")}, nil
	}
	response.Body.Close()
	err = fmt.Errorf("it answered with status %d", status)
	switch {
	case status == http.StatusNotFound:
		return nil, errNotServed
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return nil, transient{err}
	}
	return nil, err
}

// getFile answers from a directory that is laid out as a server's addresses are.
func getFile(path string) (*reply, error) {
	file, info, err := mapped.OpenRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNotServed
	}
	if err != nil {
		return nil, err
	}
	return &reply{body: file, size: info.Size(), modified: info.ModTime()}, nil
}

// withoutAddress leaves it to the caller to name the server, since the whole address may have a password in it.
func withoutAddress(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
