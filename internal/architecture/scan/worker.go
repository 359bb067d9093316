package scan

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// The grammars are written in C, where a fault cannot be recovered from and a loop cannot be interrupted.
// So a scan can leave them to worker processes, and lose one file instead of its own life.

// workerLimit is longer than the parser's own limits, which give the better message.
const workerLimit = 30 * time.Second

// ServeParser is a worker's whole work: it parses what a scan sends, until that ends.
func ServeParser(parser Parser, in io.Reader, out io.Writer) error {
	requests := bufio.NewReader(in)
	for answer := []byte(parser.Version()); ; {
		if err := writeFrame(out, answer); err != nil {
			return err
		}

		name, err := readFrame(requests)
		if errors.Is(err, io.EOF) {
			return nil
		}

		text, textErr := readFrame(requests)
		if err := errors.Join(err, textErr); err != nil {
			return err
		}

		c := codec{}
		c.source(new(parseHere(parser, string(name), text)))
		answer = c.out
	}
}

// parseHere turns a panic of the parser's into a fault of the file, so that the rest are still read.
func parseHere(parser Parser, file string, text []byte) (source Source) {
	defer func() {
		if fault := recover(); fault != nil {
			source = Source{Fault: ownFault(fault)}
		}
	}()
	return parser.Parse(file, text)
}

func ownFault(fault any) string {
	return fmt.Sprintf("its imports were not read, because of a fault in agent-kernel (%v): please report it", fault)
}

// worker parses one file at a time, in a process that starts when it is first needed.
type worker struct {
	parser Parser
	// command is nil once the parsing is left to this process.
	command func(context.Context) *exec.Cmd

	process  *exec.Cmd
	kill     context.CancelFunc
	requests io.Writer
	answers  *bufio.Reader
}

// parse reports false if the process died, which may not happen the next time.
func (w *worker) parse(ctx context.Context, file string, text []byte) (source Source, lasting bool) {
	if LanguageOf(file) == Go || (w.process == nil && !w.start(ctx)) {
		return parseHere(w.parser, file, text), true
	}

	limit := time.AfterFunc(workerLimit, w.kill)
	err := errors.Join(writeFrame(w.requests, []byte(file)), writeFrame(w.requests, text))
	answer, readErr := readFrame(w.answers)
	if !limit.Stop() {
		w.stop()
		return Source{Fault: "not read: parsing took more than " + workerLimit.String()}, true
	}

	c := codec{reading: true, in: string(answer)}
	c.source(&source)
	if err != nil || readErr != nil || c.damaged {
		w.stop()
		return Source{Fault: ownFault("the parser crashed")}, false
	}
	return source, true
}

// start fails where no process can be started, or the program has been replaced by another version.
func (w *worker) start(ctx context.Context) bool {
	if w.command == nil {
		return false
	}

	ctx, w.kill = context.WithCancel(ctx)
	w.process = w.command(ctx)
	requests, inErr := w.process.StdinPipe()
	answers, outErr := w.process.StdoutPipe()

	if inErr == nil && outErr == nil && w.process.Start() == nil {
		w.requests = requests
		w.answers = bufio.NewReader(answers)
		defer time.AfterFunc(workerLimit, w.kill).Stop()
		if version, err := readFrame(w.answers); err == nil && string(version) == w.parser.Version() {
			return true
		}
	}

	w.stop()
	w.command = nil
	return false
}

func (w *worker) stop() {
	if w.process != nil {
		w.kill()
		_ = w.process.Wait() // it has just been killed
		w.process = nil
	}
}

func writeFrame(out io.Writer, content []byte) error {
	_, err := out.Write(append(binary.AppendUvarint(nil, uint64(len(content))), content...))
	return err
}

func readFrame(in *bufio.Reader) ([]byte, error) {
	const largest = 1 << 28

	size, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, err
	}
	if size > largest {
		return nil, fmt.Errorf("a message claims to have %d bytes", size)
	}

	content := make([]byte, size)
	_, err = io.ReadFull(in, content)
	return content, err
}
