package transcript

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"agent-kernel/internal/file/textfile"
)

// A log may be on disk in another form than JSON Lines. Codex compresses the rollouts that it has not used for a
// while, and Gemini CLI used to keep a chat as one JSON document. Both write the plain form when the session is resumed.

// maxUnpackedBytes bounds the memory that a small compressed file can take.
const maxUnpackedBytes = 1 << 30

func isCompressed(path string) bool { return strings.HasSuffix(path, ".jsonl.zst") }

// isOlderChat reports whether a file is a JSON document among Gemini's chats, or among those of a chat's subagents.
func isOlderChat(path string) bool {
	folder := filepath.Dir(path)
	inChats := filepath.Base(folder) == "chats" || filepath.Base(filepath.Dir(folder)) == "chats"
	return inChats && filepath.Ext(path) == ".json"
}

// isGeminiDocument is isOlderChat, but also knows a chat that was copied elsewhere, by its agent or its name.
func (s Source) isGeminiDocument() bool {
	if filepath.Ext(s.Path) != ".json" {
		return false
	}
	looksLikeChat := isOlderChat(s.Path) || strings.HasPrefix(filepath.Base(s.Path), "session-")
	return s.Agent == Gemini || (looksLikeChat && !slices.Contains(Hosts(), s.Agent))
}

// plainPath returns the path that a log has, or would have, as JSON Lines.
func plainPath(path string) string {
	switch {
	case isCompressed(path):
		return strings.TrimSuffix(path, ".zst")
	case isOlderChat(path):
		return strings.TrimSuffix(path, ".json") + ".jsonl"
	}
	return path
}

// currentForm returns the file to read for a log. Where there are two, the plain one is the one that grows.
func currentForm(path string) string {
	plain := plainPath(path)
	if plain == path {
		return path
	}
	if _, err := os.Stat(plain); err != nil {
		return path
	}
	return plain
}

// unpack decompresses Zstandard data that holds at most limit bytes.
func unpack(packed io.Reader, limit int64) ([]byte, error) {
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()

	data, err := io.ReadAll(io.LimitReader(decoder, limit+1))
	if err != nil {
		return nil, fmt.Errorf("decompress it: %w", err)
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it holds more than %s: decompress it with `zstd -d`", textfile.Size(limit))
	}
	return data, nil
}
