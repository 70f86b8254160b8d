package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/hotasm/hotasm/internal/output"
)

var errNotServed = errors.New("the server does not have it")

// download saves one server's answer at path, whole and checked or not at all.
func (d *debuginfod) download(s *server, r request, path string, check func(path string) error) error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	stalled := time.AfterFunc(d.stall, func() { cancel(fmt.Errorf("it stalled for %v (DEBUGINFOD_TIMEOUT)", d.stall)) })
	defer stalled.Stop()
	if d.maxTime > 0 {
		defer time.AfterFunc(d.maxTime, func() { cancel(fmt.Errorf("it took over %v (DEBUGINFOD_MAXTIME)", d.maxTime)) }).Stop()
	}

	var done int64
	what := fmt.Sprintf("downloading %s %s", r.kind, cmp.Or(r.path, string(r.id)))
	d.progress(what, 0, -1)
	defer func() { d.progress(what, done, done) }()

	response, err := get(ctx, s.url+r.urlPath())
	if err != nil {
		s.failure.Store(&err)
		return err
	}
	defer response.Body.Close()
	tooLarge := fmt.Errorf("the file has over %d bytes (DEBUGINFOD_MAXSIZE)", d.maxSize)
	switch {
	case response.StatusCode == http.StatusNotFound:
		return errNotServed
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	case response.ContentLength > d.maxSize:
		return tooLarge
	}

	file, err := output.NewPending(path, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	for err == nil {
		var n int64
		n, err = io.CopyN(file, response.Body, stallBytes)
		if done += n; done > d.maxSize {
			return tooLarge
		}
		if done != response.ContentLength {
			d.progress(what, done, response.ContentLength)
		}
		stalled.Reset(d.stall)
	}
	if !errors.Is(err, io.EOF) {
		return cmp.Or(context.Cause(ctx), err)
	}
	if err := check(file.Name()); errors.Is(err, errUseless) {
		return errNotServed
	} else if err != nil {
		return fmt.Errorf("it sent the wrong file: %w", err)
	}
	if modified, err := http.ParseTime(response.Header.Get("Last-Modified")); err == nil {
		if err := os.Chtimes(file.Name(), time.Time{}, modified); err != nil {
			return err
		}
	}
	return file.Commit()
}

func get(ctx context.Context, address string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var response *http.Response
	if err == nil {
		req.Header.Set("User-Agent", "hotasm")
		response, err = http.DefaultClient.Do(req)
	}
	// The caller names the server, and the whole address may have a password in it.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = cmp.Or(context.Cause(ctx), wrapper.Err)
	}
	return response, err
}
