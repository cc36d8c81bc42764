/** Relies on the JVM's own SIGSEGV and SIGTERM handlers, and starts a child. */
public class Host {
    public static void main(String[] arguments) throws Exception {
        try {
            lengthOf(null);
        } catch (NullPointerException expected) {
            System.out.println("caught");
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shut down")));
        new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
        Thread.sleep(60000);
    }

    static int lengthOf(int[] missing) {
        return missing.length;
    }
}
