package redact

import "strings"

// A format is the shape of one vendor's credential: a prefix, then a body.
type format struct {
	rule   string
	prefix string
	body   charset
	min    int // length of the body
	max    int // 0 for no limit
	// public marks a prefix that is not part of the secret, such as a webhook's address.
	public bool
	// valid is a further test of the body, for prefixes that ordinary text has too.
	valid func(body string) bool
}

// Minimum lengths are below the documented ones where the prefix is distinctive:
// vendors change them, and a token that was cut short still gives part of it away.
// Of two formats that both match, the earlier wins.
var formats = [...]format{
	{rule: "anthropic-key", prefix: "sk-ant-", body: base64URL, min: 16},
	{rule: "openrouter-key", prefix: "sk-or-v1-", body: alnum, min: 32},
	{rule: "openai-key", prefix: "sk-", body: base64URL, min: 20},
	{rule: "aws-access-key", prefix: "AKIA", body: upper | digit, min: 16, max: 16},
	{rule: "aws-access-key", prefix: "ASIA", body: upper | digit, min: 16, max: 16},
	{rule: "aws-access-key", prefix: "ABIA", body: upper | digit, min: 16, max: 16},
	{rule: "aws-access-key", prefix: "ACCA", body: upper | digit, min: 16, max: 16},
	{rule: "aws-bedrock-key", prefix: "ABSK", body: base64Std, min: 100},
	{rule: "aws-bedrock-key", prefix: "bedrock-api-key-", body: base64Std, min: 60},
	{rule: "github-token", prefix: "ghp_", body: alnum, min: 20},
	{rule: "github-token", prefix: "gho_", body: alnum, min: 20},
	{rule: "github-token", prefix: "ghu_", body: nameChars, min: 20},
	{rule: "github-token", prefix: "ghs_", body: nameChars, min: 20},
	{rule: "github-token", prefix: "ghr_", body: alnum, min: 20},
	{rule: "github-token", prefix: "github_pat_", body: word, min: 22},
	{rule: "gitlab-token", prefix: "glpat-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "gldt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glrt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glptt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glcbt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "gloas-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glagent-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glrtr-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glft-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glimt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glwt-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glsoat-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "glffct-", body: nameChars, min: 20},
	{rule: "gitlab-token", prefix: "GR1348941", body: nameChars, min: 20},
	{rule: "google-api-key", prefix: "AIza", body: base64URL, min: 30, max: 45},
	{rule: "google-api-key", prefix: "AQ.", body: nameChars, min: 30, valid: isRandom},
	{rule: "google-oauth-secret", prefix: "GOCSPX-", body: base64URL, min: 20},
	{rule: "google-oauth-token", prefix: "ya29.", body: nameChars, min: 20},
	{rule: "google-oauth-token", prefix: "1//0", body: base64URL, min: 40},
	{rule: "slack-token", prefix: "xoxb-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxp-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxa-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxr-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxs-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxc-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxe-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xoxo-", body: base64URL, min: 10},
	{rule: "slack-token", prefix: "xapp-", body: base64URL, min: 20},
	{rule: "slack-webhook", prefix: "hooks.slack.com/services/", body: alnum | slash, min: 24, public: true},
	{rule: "slack-webhook", prefix: "hooks.slack.com/workflows/", body: alnum | slash, min: 24, public: true},
	{rule: "slack-webhook", prefix: "hooks.slack.com/triggers/", body: alnum | slash, min: 24, public: true},
	{rule: "discord-webhook", prefix: "discord.com/api/webhooks/", body: base64URL | slash, min: 50, public: true},
	{rule: "discord-webhook", prefix: "discordapp.com/api/webhooks/", body: base64URL | slash, min: 50, public: true},
	{rule: "stripe-key", prefix: "sk_live_", body: alnum, min: 10},
	{rule: "stripe-key", prefix: "sk_test_", body: alnum, min: 10},
	{rule: "stripe-key", prefix: "rk_live_", body: alnum, min: 10},
	{rule: "stripe-key", prefix: "rk_test_", body: alnum, min: 10},
	{rule: "stripe-webhook-secret", prefix: "whsec_", body: base64Std, min: 24},
	{rule: "npm-token", prefix: "npm_", body: alnum, min: 30},
	{rule: "pypi-token", prefix: "pypi-Ag", body: base64URL, min: 30},
	{rule: "rubygems-key", prefix: "rubygems_", body: hex, min: 48},
	{rule: "huggingface-token", prefix: "hf_", body: alnum, min: 30},
	{rule: "sendgrid-key", prefix: "SG.", body: nameChars, min: 50, valid: isSendGridKey},
	{rule: "twilio-key", prefix: "SK", body: hex, min: 32, max: 32},
	{rule: "shopify-token", prefix: "shpat_", body: alnum, min: 32},
	{rule: "shopify-token", prefix: "shpca_", body: alnum, min: 32},
	{rule: "shopify-token", prefix: "shppa_", body: alnum, min: 32},
	{rule: "shopify-token", prefix: "shpss_", body: alnum, min: 32},
	{rule: "square-token", prefix: "sq0atp-", body: base64URL, min: 22},
	{rule: "square-token", prefix: "sq0csp-", body: base64URL, min: 40},
	{rule: "digitalocean-token", prefix: "dop_v1_", body: alnum, min: 40},
	{rule: "digitalocean-token", prefix: "doo_v1_", body: alnum, min: 40},
	{rule: "digitalocean-token", prefix: "dor_v1_", body: alnum, min: 40},
	{rule: "supabase-key", prefix: "sbp_", body: word, min: 36},
	{rule: "supabase-key", prefix: "sb_secret_", body: base64URL, min: 20},
	{rule: "vault-token", prefix: "hvs.", body: base64URL, min: 24},
	{rule: "vault-token", prefix: "hvb.", body: base64URL, min: 24},
	{rule: "vault-token", prefix: "hvr.", body: base64URL, min: 24},
	{rule: "docker-token", prefix: "dckr_pat_", body: base64URL, min: 20},
	{rule: "docker-token", prefix: "dckr_oat_", body: base64URL, min: 20},
	{rule: "jwt", prefix: "eyJ", body: nameChars, min: 24, valid: isJWT},
	{rule: "age-key", prefix: "AGE-SECRET-KEY-", body: alnum | dash, min: 40},
	{rule: "groq-key", prefix: "gsk_", body: alnum, min: 40},
	{rule: "xai-key", prefix: "xai-", body: alnum, min: 40},
	{rule: "perplexity-key", prefix: "pplx-", body: alnum, min: 40},
	{rule: "replicate-token", prefix: "r8_", body: alnum, min: 35},
	{rule: "langsmith-key", prefix: "lsv2_", body: word, min: 35},
	{rule: "databricks-token", prefix: "dapi", body: hex, min: 32, max: 32},
	{rule: "linear-key", prefix: "lin_api_", body: alnum, min: 32},
	{rule: "notion-token", prefix: "ntn_", body: alnum, min: 40},
	{rule: "atlassian-token", prefix: "ATATT3", body: base64URL | equals, min: 40},
	{rule: "figma-token", prefix: "figd_", body: base64URL, min: 32},
	{rule: "postman-key", prefix: "PMAK-", body: hex | dash, min: 50},
	{rule: "grafana-token", prefix: "glsa_", body: word, min: 32},
	{rule: "grafana-token", prefix: "glc_", body: base64Std, min: 32},
	{rule: "grafana-token", prefix: "eyJrIjoi", body: base64Std, min: 70},
	{rule: "sentry-token", prefix: "sntrys_", body: base64Std | underscore, min: 40},
	{rule: "sentry-token", prefix: "sntryu_", body: alnum, min: 40},
	{rule: "new-relic-key", prefix: "NRAK-", body: alnum, min: 27},
	{rule: "doppler-token", prefix: "dp.pt.", body: alnum, min: 40},
	{rule: "doppler-token", prefix: "dp.st.", body: nameChars, min: 40},
	{rule: "pulumi-token", prefix: "pul-", body: hex, min: 40, max: 40},
	{rule: "planetscale-token", prefix: "pscale_", body: nameChars, min: 35},
	{rule: "netlify-token", prefix: "nfp_", body: alnum, min: 32},
	{rule: "vercel-token", prefix: "vcp_", body: alnum, min: 20, valid: isRandom},
	{rule: "vercel-token", prefix: "vci_", body: alnum, min: 20, valid: isRandom},
	{rule: "vercel-token", prefix: "vca_", body: alnum, min: 20, valid: isRandom},
	{rule: "vercel-token", prefix: "vcr_", body: alnum, min: 20, valid: isRandom},
	{rule: "vercel-token", prefix: "vck_", body: alnum, min: 20, valid: isRandom},
	{rule: "vercel-token", prefix: "vercel_blob_rw_", body: word, min: 30},
	{rule: "cloudflare-token", prefix: "cfk_", body: alnum, min: 32},
	{rule: "cloudflare-token", prefix: "cfut_", body: alnum, min: 32},
	{rule: "cloudflare-token", prefix: "cfat_", body: alnum, min: 32},
	{rule: "cloudflare-token", prefix: "cfast_", body: alnum, min: 32},
	{rule: "heroku-key", prefix: "HRKU-", body: base64URL, min: 32},
	{rule: "tailscale-key", prefix: "tskey-", body: alnum | dash, min: 24},
	{rule: "1password-token", prefix: "ops_eyJ", body: base64URL | base64Std, min: 40},
	{rule: "terraform-token", prefix: "atlasv1.", body: base64URL, min: 50, public: true},
	{rule: "fly-token", prefix: "fo1_", body: base64URL, min: 40},
	{rule: "fly-token", prefix: "fm2_", body: base64Std, min: 100},
	{rule: "openshift-token", prefix: "sha256~", body: base64URL, min: 43, max: 43},
	{rule: "artifactory-key", prefix: "AKCp", body: alnum, min: 60},
	{rule: "artifactory-key", prefix: "cmVmdGtu", body: alnum, min: 50},
	{rule: "sourcegraph-token", prefix: "sgp_", body: word, min: 40},
	{rule: "dynatrace-token", prefix: "dt0c01.", body: nameChars, min: 80},
	{rule: "brevo-key", prefix: "xkeysib-", body: alnum | dash, min: 64},
}

// match returns the secret part of the token of this format that starts at i.
func (f *format) match(text string, i int) (start, end int, ok bool) {
	if !strings.HasPrefix(text[i:], f.prefix) {
		return 0, 0, false
	}

	from := i + len(f.prefix)
	end = f.body.skip(clip(text, from), from)
	body := strings.TrimRight(text[from:end], ".")

	switch {
	case len(body) < f.min,
		f.max > 0 && (len(body) > f.max || alnum.has(at(text, end))),
		isPhrase(body),
		f.valid != nil && !f.valid(body):
		return 0, 0, false
	}

	for end = f.body.skip(text, end); text[end-1] == '.'; {
		end--
	}
	if f.public {
		return from, end, true
	}
	return i, end, true
}

// isRandom tells a token from a long name in code, which a short prefix may start too.
func isRandom(body string) bool {
	return kindsIn(body)&digit != 0 || looksGenerated(body)
}

func isSendGridKey(body string) bool {
	id, secret, _ := strings.Cut(body, ".")
	return len(id) >= 16 && len(secret) >= 32
}

// isJWT tells a token from other base64-encoded JSON by the dot after its header.
// A header too long for the window is known by how it starts: {"alg", {"typ" or {"kid".
func isJWT(body string) bool {
	if dot := strings.IndexByte(body, '.'); dot >= 0 {
		return strings.HasPrefix(body[dot:], ".ey") || (dot >= 12 && strings.Count(body, ".") >= 2)
	}
	return len(body) == window &&
		(strings.HasPrefix(body, "hbGci") || strings.HasPrefix(body, "0eXAi") || strings.HasPrefix(body, "raWQi"))
}

// azureSecret looks for an Entra ID client secret, whose mark at i follows three random characters.
func (s *scanner) azureSecret(i int) {
	const body = nameChars | tilde
	start := body.skipBack(s.text, i)
	end := body.skip(clip(s.text, i), i)
	if i-start == 3 && end-start >= 37 && end-start <= 41 {
		s.addValue("azure-client-secret", start, min(end, start+40))
	}
}

// telegramToken looks for a bot's token, which is the bot's number, the colon at i and the secret.
func (s *scanner) telegramToken(i int) {
	end := base64URL.skip(clip(s.text, i), i+1)
	if size := end - i - 1; i-digit.skipBack(s.text, i) >= 8 && size >= 34 && size <= 35 {
		s.addValue("telegram-token", i+1, end)
	}
}
