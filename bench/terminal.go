package main

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// timed runs a command, with its output discarded, and returns how long it took. If awaits is not empty it runs on
// a terminal, and the time is until that text is drawn.
func timed(cmd *exec.Cmd, awaits string) (time.Duration, error) {
	start := time.Now()
	if awaits == "" {
		err := cmd.Run()
		return time.Since(start), err
	}
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	defer time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	var drawn []byte
	for chunk := make([]byte, 1<<16); !bytes.Contains(drawn, []byte(awaits)); {
		n, err := terminal.Read(chunk)
		if drawn = append(drawn, chunk[:n]...); err != nil {
			_ = cmd.Wait()
			return 0, fmt.Errorf("it never drew %q, but %.2000q", awaits, drawn)
		}
	}
	took := time.Since(start)
	if _, err := terminal.WriteString("q"); err != nil {
		return 0, err
	}
	_, _ = io.Copy(io.Discard, terminal) // this ends in an error when the command does
	return took, cmd.Wait()
}
