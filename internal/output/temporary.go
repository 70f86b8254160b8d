package output

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// temporary lists the paths that must not outlive the program.
var temporary struct {
	sync.Mutex
	paths    []string
	watching sync.Once
	yielded  atomic.Int32
}

// EndingSignals returns the signals that ask the program to end, less those that it was started to ignore, as
// under nohup.
func EndingSignals() []os.Signal {
	return slices.DeleteFunc([]os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}, signal.Ignored)
}

// YieldSignals is for a caller that handles the ending signals itself, until it calls resume.
func YieldSignals() (resume func()) {
	temporary.yielded.Add(1)
	return func() { temporary.yielded.Add(-1) }
}

// RemoveTemporary removes what is still unfinished. The program calls it last.
func RemoveTemporary() {
	temporary.Lock()
	defer temporary.Unlock()
	removeAll(temporary.paths...)
}

func makeTemporary(path string, create func() error) error {
	temporary.watching.Do(watchSignals)
	temporary.Lock()
	defer temporary.Unlock()
	err := create()
	if err == nil {
		temporary.paths = append(temporary.paths, path)
	}
	return err
}

func removeTemporary(path string) {
	temporary.Lock()
	defer temporary.Unlock()
	if at := slices.Index(temporary.paths, path); at >= 0 {
		removeAll(path)
		temporary.paths = slices.Delete(temporary.paths, at, at+1)
	}
}

func removeAll(paths ...string) {
	const attempts = 100 // another goroutine may still be filling a directory
	for _, path := range paths {
		for range attempts {
			if !errors.Is(os.RemoveAll(path), syscall.ENOTEMPTY) {
				break
			}
		}
	}
}

// watchSignals has an ending signal remove the temporary paths before it takes its usual effect.
func watchSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, EndingSignals()...)
	go func() {
		for s := range signals {
			if temporary.yielded.Load() > 0 {
				continue
			}
			temporary.Lock() // for good, so that no more are made
			removeAll(temporary.paths...)
			signal.Reset(s)
			_ = syscall.Kill(os.Getpid(), s.(syscall.Signal)) // a process may always signal itself
			return
		}
	}()
}
