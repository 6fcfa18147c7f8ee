import { pattern, type Shape } from "./shapes.ts";
import { isLiteral, looksSecret, mayBeSecret } from "./values.ts";

/** One word of a shell's command, without its quotes. */
const WORD = String.raw`(?:\\?"([^"\n]{1,500}?)\\?"|'([^'\n]{1,500})'|([^\s"'\x60;|<>\\-][^\s"'\x60;|<>\\]*))`;

/** To the end of the command, over continued lines and quoted separators. */
const ARGUMENTS = String.raw`(?:[^\n;|&"'\\]+|"[^"\n]{0,2000}"|'[^'\n]{0,2000}'|\\\r?\n|\\|&(?![&\s])){0,400}`;

const command = (names: string): RegExp => new RegExp(String.raw`\b(?:${names})(?:\.exe)? ${ARGUMENTS}`, "g");

/** A short option means a password only to some programs: to others, `-p` is a port. */
const option = (programs: string, flag: string, accepts = mayBeSecret): Shape => ({
  kind: "password",
  within: command(programs),
  pattern: pattern`\s${flag}${WORD}`,
  accepts,
});

const READS_SECRET = String.raw`sudo -S|[^\n|]{0,200}?(?:--password-stdin|--with-token|--passphrase-fd|secret (?:set|put|create)\b)`;

/** Passwords that only their place in a command or a statement gives away. */
export const COMMANDS: Shape[] = [
  option("mysql[a-z]{0,6}|mariadb(?:-[a-z]{1,6})?|7za?|unrar", "-p"),
  option("mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry|skopeo) login", "-p ?"),
  option("redis-cli|valkey-cli", "-a "),
  option("sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool", "-P "),
  option("ldap(?:search|add|modify|delete|whoami)|security add-[a-z]{1,8}-password", "-w "),
  option("ssh-keygen", "-[NP] "),
  option("openssl", "(?:-pass(?:in|out|word)? pass:|-k )"),
  option("gh secret set", "(?:-b|--body)[ =]", looksSecret),
  { kind: "token", pattern: pattern`\b(?:vault login|add-authtoken) ${WORD}`, accepts: looksSecret },
  // What follows its own options is another command.
  { kind: "password", pattern: pattern`\bsshpass (?:-v )?-p ?${WORD}`, accepts: mayBeSecret },
  {
    kind: "password",
    within: command("curl|https?|xh"),
    pattern: pattern`\s(?:-[a-zA-Z]{0,5}[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])(?:"[^\s:"]{0,200}:([^"\n]{1,500})"|'[^\s:']{0,200}:([^'\n]{1,500})'|[^\s:"']{0,200}:([^\s"'\x60;|]+))`,
    accepts: isLiteral,
  },
  option("smbclient|rpcclient", String.raw`-U ?[^\s%]{1,100}%`),
  {
    kind: "password",
    pattern: pattern`\b(?:htpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: [^\s]{1,200}){1,2}|rabbitmqctl (?:add_user|change_password) \S{1,100}) ${WORD}(?=\s*$|\s*[\n;&|>\x60])`,
    accepts: mayBeSecret,
  },
  {
    kind: "password",
    pattern: pattern`\b(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) ${WORD} ?\| ?(?:${READS_SECRET})`,
    accepts: mayBeSecret,
  },
  {
    kind: "password",
    pattern: /\becho ["']?[\w-]{1,50}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd/dg,
    accepts: isLiteral,
  },
  {
    kind: "password",
    pattern: pattern`\bConvertTo-SecureString (?:-String )?${WORD} -AsPlainText`,
    accepts: isLiteral,
  },
  {
    kind: "password",
    pattern:
      /\b(?:identified (?:with \w{1,40} )?by|(?:with|encrypted|login|(?:user|role) \w{1,60}) password) '([^'\n]{1,200})'/dgi,
    accepts: isLiteral,
  },
  // An entry of .netrc, and a line of .pgpass.
  {
    kind: "password",
    pattern:
      /\b(?:machine\s{1,20}\S{1,200}|default)\s{1,20}login\s{1,20}\S{1,200}\s{1,20}password[ \t]{1,20}([^\s"'`\\]+)/dg,
    accepts: mayBeSecret,
  },
  { kind: "password", pattern: /:(?:[56]43\d|\*):[\w*-]{1,64}:[a-z_][\w-]{0,63}:([^\s"':]+)/dg, accepts: mayBeSecret },
];
